package dev.paddock.operator.kube;

/** The names and ports that the chart and the operator agree on. */
public final class Release {
    public static final String OPERATOR = "paddock";
    public static final String GATEWAY_SERVICE = "paddock-gateway";
    public static final String API_SERVICE = "paddock-api";
    public static final String KEYS_SECRET = "paddock-keys";
    public static final String CA_CONFIG_MAP = "paddock-ca";
    public static final String REVOKED_CONFIG_MAP = "paddock-revoked";
    /** The ClusterRole that the operator binds to itself in each Org's namespace. */
    public static final String ORG_ROLE = "paddock-operator-org";
    /** The name of the runners' ServiceAccount, quota and NetworkPolicy, and the audience of their tokens. */
    public static final String RUNNER = "paddock-runner";

    public static final String NAME_LABEL = "app.kubernetes.io/name";
    public static final int RUNNER_PORT = 7443;
    public static final int CANARY_PORT = 7444;

    private Release() {}
}
