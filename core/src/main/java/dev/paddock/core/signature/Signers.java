package dev.paddock.core.signature;

import dev.paddock.core.Text;
import java.util.ArrayList;
import java.util.List;

/** An Org's signers, ready to verify. Thread-safe, and equal to any other made from an equal list. */
public final class Signers {
    private static final int MAX_MESSAGE_BYTES = 1500;

    private final List<Signer> signers;
    private final List<Usable> usable = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();

    private record Usable(String name, Verifier verifier) {}

    private Signers(List<Signer> signers) {
        this.signers = List.copyOf(signers);
        for (Signer signer : this.signers) {
            try {
                usable.add(new Usable(signer.name(), Verifier.of(signer)));
            } catch (IllegalArgumentException e) {
                problems.add(line("signer " + Text.quoted(signer.name()) + ": " + e.getMessage()));
            }
        }
    }

    /** Never throws: a malformed signer becomes one of the {@link #problems}, and the others still work. */
    public static Signers of(List<Signer> signers) {
        return new Signers(signers);
    }

    /** One line for each signer that can't be used. */
    public List<String> problems() {
        return List.copyOf(problems);
    }

    /** Names the first signer who signed the payload. Never throws and never uses the network. */
    public Verdict verify(byte[] payload, String signature) {
        Bundle bundle;
        try {
            bundle = Bundle.parse(signature);
        } catch (UnverifiedException e) {
            return new Verdict.Refused(line(e.why()));
        }
        // A signer attests to many things that it doesn't approve of, such as the subject of a failed scan.
        if (bundle.envelope().isPresent()) {
            return new Verdict.Refused("the signature is an attestation; sign with \"cosign sign-blob\"");
        }
        var reasons = new ArrayList<String>();
        for (Usable signer : usable) {
            try {
                signer.verifier().verify(Artifact.of(payload), bundle);
                return new Verdict.Verified(signer.name());
            } catch (UnverifiedException e) {
                reasons.add("signer " + Text.quoted(signer.name()) + ": " + e.why());
            }
        }
        reasons.addAll(problems);
        return new Verdict.Refused(reasons.isEmpty() ? "there are no signers" : line(String.join("; ", reasons)));
    }

    private static String line(String message) {
        return Text.shortened(Text.printable(message), MAX_MESSAGE_BYTES);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Signers that && signers.equals(that.signers);
    }

    @Override
    public int hashCode() {
        return signers.hashCode();
    }
}
