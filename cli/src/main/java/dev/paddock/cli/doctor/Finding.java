package dev.paddock.cli.doctor;

import java.util.Locale;

/** What came of one check. {@code detail} is empty when there is nothing to add. */
record Finding(Check check, Result result, String detail) {
    /** A promise, and the layer that keeps it. */
    record Check(Layer layer, String name) {
        Finding held() {
            return new Finding(this, Result.OK, "");
        }

        Finding gap(String detail) {
            return new Finding(this, Result.GAP, detail);
        }

        Finding unknown(String why) {
            return new Finding(this, Result.UNKNOWN, why);
        }

        Finding skipped(String why) {
            return new Finding(this, Result.SKIPPED, why);
        }
    }

    /** From the outside in. */
    enum Layer {
        ADMISSION,
        MANIFEST,
        NETWORK,
        POD,
        OPERATIONS,
        KERNEL,
        LIMITS,
        RECORDS;

        Check check(String name) {
            return new Check(this, name);
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    enum Result {
        OK,
        GAP,
        /** It was tried, and showed neither. */
        UNKNOWN,
        /** The user's rights or the manifest leave no way to try it. */
        SKIPPED;

        boolean fails() {
            return this == GAP || this == UNKNOWN;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
