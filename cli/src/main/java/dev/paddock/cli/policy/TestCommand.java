package dev.paddock.cli.policy;

import dev.paddock.cli.file.Resource;
import dev.paddock.cli.file.ResourceFile;
import dev.paddock.core.Fields;
import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import dev.paddock.core.policy.Policy;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "test", description = "Check what an Org's policy decides for example operations. Needs no cluster.")
final class TestCommand implements Callable<Integer> {
    private static final int MAX_TESTS = 10_000;

    @Spec
    CommandSpec spec;

    @Parameters(
            paramLabel = "FILE",
            arity = "1..*",
            description = "Files that hold one Org, and lists named \"tests\".")
    List<Path> files = List.of();

    @Override
    public Integer call() throws IOException {
        var documents = new ArrayList<Resource>();
        for (Path file : files) {
            documents.addAll(ResourceFile.read(file).resources());
        }
        List<Resource> orgs =
                documents.stream().filter(document -> document.is("Org")).toList();
        if (orgs.size() != 1) {
            throw new IOException("the files must hold exactly one Org, and hold " + orgs.size());
        }
        Policy policy =
                at(orgs.getFirst(), () -> Policy.compile(orgs.getFirst().tree().at("/spec/policy")));
        var examples = new ArrayList<Example>();
        for (Resource document : documents) {
            if (!document.tree().has("kind")) {
                examples.addAll(at(
                        document,
                        () -> new Fields(document.tree(), "", "tests").objects("tests", MAX_TESTS, Example::read)));
            }
        }
        if (examples.isEmpty()) {
            throw new IOException(
                    "the policy compiles, but the files hold no tests; add a document with a list \"tests\" of {op, args, expect}");
        }
        PrintWriter out = spec.commandLine().getOut();
        int failed = 0;
        for (Example example : examples) {
            var mismatch = example.mismatch(policy);
            out.println(Text.printable(
                    mismatch.map(why -> "FAIL  " + example.name() + ": " + why).orElse("ok    " + example.name())));
            failed += mismatch.isPresent() ? 1 : 0;
        }
        out.printf("%d passed, %d failed%n", examples.size() - failed, failed);
        return failed == 0 ? 0 : 1;
    }

    private static <T> T at(Resource document, Supplier<T> reader) throws IOException {
        try {
            return reader.get();
        } catch (RefusedException e) {
            throw new IOException(document.place() + ": " + e.getMessage(), e);
        }
    }
}
