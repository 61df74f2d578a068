package dev.paddock.operator.egress;

import java.util.HashMap;
import java.util.Map;

/** Bounds how many large answers an Org has in the operator's memory at once. Further ones wait their turn. */
final class LargeAnswers {
    private static final int PER_ORG = 2;

    private final Map<String, Integer> held = new HashMap<>();

    Turn turn(Caller caller, Cancellation cancellation) {
        return new Turn(caller.namespace(), cancellation);
    }

    private synchronized void enter(String namespace, Cancellation cancellation) {
        try (var _ = cancellation.onCancel(this::wake)) {
            while (held.getOrDefault(namespace, 0) >= PER_ORG) {
                if (cancellation.refusal().isPresent()) {
                    throw cancellation.refusal().get().exception();
                }
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
        held.merge(namespace, 1, Integer::sum);
    }

    private synchronized void leave(String namespace) {
        held.computeIfPresent(namespace, (_, count) -> count == 1 ? null : count - 1);
        notifyAll();
    }

    private synchronized void wake() {
        notifyAll();
    }

    /** One answer's claim, which costs nothing unless it is taken. */
    final class Turn implements AutoCloseable {
        private final String namespace;
        private final Cancellation cancellation;
        private boolean taken;

        private Turn(String namespace, Cancellation cancellation) {
            this.namespace = namespace;
            this.cancellation = cancellation;
        }

        void take() {
            enter(namespace, cancellation);
            taken = true;
        }

        @Override
        public void close() {
            if (taken) {
                leave(namespace);
            }
        }
    }
}
