package dev.paddock.crds;

/** The names and patterns that the resources share. */
public final class Api {
    public static final String GROUP = "paddock.dev";
    public static final String VERSION = "v1alpha1";

    public static final String ORG_LABEL = "paddock.dev/org";
    public static final String MANIFEST_LABEL = "paddock.dev/manifest";
    public static final String RUN_LABEL = "paddock.dev/run";
    public static final String DEAD_LETTER_LABEL = "paddock.dev/dead-letter";

    static final String DIGEST = "^sha256:[0-9a-f]{64}$";
    static final String DNS_LABEL = "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$";
    static final String NAME = "^[A-Za-z0-9][A-Za-z0-9._+-]{0,127}$";
    static final String TIME =
            "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}([.][0-9]{1,9})?(Z|[+-][0-9]{2}:[0-9]{2})$";
    static final String DURATION = "^([0-9]{1,6}(ms|s|m|h|d)){1,5}$";
    static final String QUANTITY = "^[0-9]{1,12}([.][0-9]{1,3})?(m|k|M|G|T|Ki|Mi|Gi|Ti)?$";
    static final String SHORT_NAME_RULE = "self.metadata.name.size() <= 63";
    static final String SHORT_NAME_MESSAGE = "metadata.name may have at most 63 characters";

    private Api() {}
}
