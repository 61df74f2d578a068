package dev.paddock.image;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** An executable of a profile, found and complete. {@code path} is where it really lies in the image. */
record Program(String name, Path path, Closure closure) {
    /** Programs read these if they exist, and some fail when they exist but can't be read. */
    private static final List<String> SETTINGS_OF_BASE = List.of(
            "/etc/ssl/openssl.cnf", "/etc/gitconfig", "/etc/mime.types", "/etc/localtime", "/etc/nsswitch.conf");

    /** The rest of git's own folder is servers, and scripts for a command shell or Perl. */
    private static final List<String> GIT_HELPERS = List.of("git", "git-remote-http", "git-remote-https");

    static Program gather(Profile.Executable wanted, Origin origin, Platform platform, Scratch scratch)
            throws IOException {
        Tree tree = origin.tree();
        var closure = new Closure(tree, platform);
        wanted.exclude().forEach(closure::exclude);
        var copies = new ArrayList<Path>();
        for (Profile.Copy copy : wanted.files()) {
            copies.add(tree.mount(copy.to(), new DiskFolder(copy.from(), true)));
        }
        Tree.Found found = find(wanted, origin);
        Path path = found.path();
        closure.execute(path);
        for (Path copy : copies) {
            closure.read(copy);
        }
        Optional<Python> python = Python.at(tree, path);
        if (python.isPresent()) {
            python.get().addStandardLibrary(closure, origin.base().isPresent());
        }
        if (wanted.pythonPackages().isPresent()) {
            python.orElseThrow(() -> Problem.of("%s has pythonPackages, but %s is not Python 3", wanted.name(), path))
                    .addPackages(closure, wanted.name(), wanted.pythonPackages().get(), scratch);
        }
        if (path.endsWith("git")) {
            addGit(closure, prefixOf(path));
        }
        for (String settings : origin.base().isPresent() ? SETTINGS_OF_BASE : List.<String>of()) {
            closure.read(Path.of(settings));
        }
        addListed(closure, wanted, prefixOf(path));
        SystemData.complete(closure);
        Optional<Path> onDisk = origin.onDisk(path);
        if (python.isPresent() && onDisk.isPresent()) {
            python.get().compile(closure, onDisk.get(), scratch);
        }
        return new Program(wanted.name(), path, closure);
    }

    /** The folder above a program's {@code bin}. */
    static Path prefixOf(Path program) {
        return Tree.parent(Tree.parent(program));
    }

    Digest hash() throws IOException {
        return ((Node.File) Objects.requireNonNull(closure.nodes().get(path))).hash();
    }

    /** Every file and folder that the kernel will let this program reach. */
    List<Path> rights() {
        return Stream.concat(closure.executable().stream(), closure.readable().stream())
                .toList();
    }

    private static Tree.Found find(Profile.Executable wanted, Origin origin) throws IOException {
        Tree.Found found = origin.lookUp(wanted.path())
                .orElseThrow(() -> Problem.of(
                        "there is no executable %s in %s; install it, or give its path in the profile",
                        wanted.path(), origin.description()));
        if (!Elf.isElf(((Node.File) found.node()).content())) {
            throw Problem.of(
                    "%s is a script, or not a Linux program (%s); list its interpreter instead, or give the real"
                            + " program's path",
                    wanted.name(), found.path());
        }
        return found;
    }

    private static void addGit(Closure closure, Path prefix) throws IOException {
        for (String helper : GIT_HELPERS) {
            closure.execute(prefix.resolve("libexec/git-core").resolve(helper));
            closure.execute(prefix.resolve("lib/git-core").resolve(helper));
        }
        closure.exclude("hooks/*.sample");
        closure.read(prefix.resolve("share/git-core/templates"));
        if (prefix.equals(CondaPrefix.MOUNT)) {
            closure.read(prefix.resolve("etc/gitconfig"));
        }
    }

    private static void addListed(Closure closure, Profile.Executable wanted, Path prefix) throws IOException {
        for (Path listed :
                Stream.concat(wanted.read().stream(), wanted.execute().stream()).toList()) {
            Path path = prefix.resolve(listed);
            if (Layout.touchesMount(path.normalize())) {
                throw Problem.of("%s lists %s, where the pod mounts files of its own", wanted.name(), path);
            }
            if (!(wanted.execute().contains(listed) ? closure.execute(path) : closure.read(path))) {
                throw Problem.of("%s lists %s, but there is nothing at %s", wanted.name(), listed, path);
            }
        }
    }
}
