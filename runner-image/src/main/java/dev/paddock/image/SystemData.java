package dev.paddock.image;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** What common libraries open at run time, which no ELF header tells. */
final class SystemData {
    /** Where OpenSSL and curl keep their settings and CA certificates: in a prefix, on Debian, Alpine and Fedora. */
    private static final List<String> TLS_IN_PREFIX = List.of("ssl/openssl.cnf", "ssl/cert.pem", "ssl/cacert.pem");

    private static final List<String> TLS_OF_SYSTEM = List.of(
            "/usr/lib/ssl/openssl.cnf",
            "/usr/lib/ssl/cert.pem",
            "/etc/ssl/openssl.cnf",
            "/etc/ssl/cert.pem",
            "/etc/ssl/certs/ca-certificates.crt",
            "/etc/pki/tls/openssl.cnf",
            "/etc/pki/tls/cert.pem",
            "/etc/crypto-policies/back-ends/opensslcnf.config");

    private static final List<String> FONTS = List.of("/etc/fonts", "/usr/share/fonts");

    /** The ciphers and the CA certificates of NSS, which Chromium uses. */
    private static final List<String> NSS_MODULES =
            List.of("libsoftokn3.so", "libfreebl3.so", "libfreeblpriv3.so", "libnssckbi.so");

    private SystemData() {}

    /** Links the closure, and adds the data of its libraries. */
    static void complete(Closure closure) throws IOException {
        closure.link();
        for (Path library : closure.linked()) {
            String name = String.valueOf(library.getFileName());
            if (name.matches("libc(\\.so\\.6|-2\\..*\\.so)")) {
                closure.read(Path.of("/usr/lib/locale/C.utf8"));
                closure.read(Path.of("/usr/lib/locale/C.UTF-8"));
            } else if (name.matches("lib(crypto|gnutls)\\.so.*")) {
                for (String file : library.startsWith(CondaPrefix.MOUNT) ? TLS_IN_PREFIX : TLS_OF_SYSTEM) {
                    closure.read(CondaPrefix.MOUNT.resolve(file));
                }
            } else if (name.startsWith("libfontconfig.so")) {
                for (String folder : FONTS) {
                    closure.read(Path.of(folder));
                }
            } else if (name.equals("libnss3.so")) {
                for (String module : NSS_MODULES) {
                    closure.optionalLibrary(module);
                }
            }
        }
        closure.link();
    }
}
