package dev.paddock.cli.kube;

import dev.paddock.core.Text;
import java.util.regex.Pattern;

/** An Org, and the paths of the resources in its namespace. */
public record Org(String name, String namespace) {
    /** The path of Paddock's API group. */
    public static final String API = "/apis/paddock.dev/v1alpha1";

    private static final Pattern NAME = Pattern.compile("[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?");

    public Org {
        checked(name);
        checked(namespace);
    }

    /** {@code plural} is such as {@code sandboxruns}. */
    public String collection(String plural) {
        return collection(namespace, plural);
    }

    public String path(String plural, String objectName) {
        return collection(plural) + "/" + checked(objectName);
    }

    static String collection(String namespace, String plural) {
        return API + "/namespaces/" + checked(namespace) + "/" + plural;
    }

    /** Keeps what the user typed from leading to another path. */
    static String checked(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    Text.quoted(name) + " is not a Kubernetes name, which has lower-case letters, digits, - and .");
        }
        return name;
    }
}
