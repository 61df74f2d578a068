package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a Python interpreter needs: its standard library, the user's packages, and compiled code for both. */
record Python(Tree tree, Path interpreter, Path standardLibrary) {
    private static final Pattern NAME = Pattern.compile("python3\\.\\d+t?");
    private static final Pattern NATIVE_MODULE = Pattern.compile("\\.cpython-3\\d+[a-z]?(-[\\w-]+\\.so)$");

    /** The interpreter at this real path, if it is one. */
    static Optional<Python> at(Tree tree, Path program) {
        String name = String.valueOf(program.getFileName());
        return NAME.matcher(name).matches()
                ? Optional.of(
                        new Python(tree, program, Program.prefixOf(program).resolve("lib/" + name)))
                : Optional.empty();
    }

    void addStandardLibrary(Closure closure, boolean onBase) throws IOException {
        if (tree.content(standardLibrary.resolve("os.py")).isEmpty()) {
            throw Problem.of("the standard library of %s is not at %s", interpreter, standardLibrary);
        }
        // Tests, installers, what needs a screen, and what only a C compiler reads.
        closure.exclude(standardLibrary + "/{test,ensurepip,idlelib,tkinter,turtle.py,turtledemo,config-3*,*.orig}");
        closure.exclude(standardLibrary + "/lib-dynload/{_tkinter,_test,_ctypes_test,_xxtest,xx}*");
        closure.exclude("__pycache__");
        // A base image or a conda environment was put together for this; a machine's own Python was not.
        boolean withInstalledPackages = onBase || interpreter.startsWith(CondaPrefix.MOUNT);
        closure.exclude(standardLibrary + "/site-packages/" + (withInstalledPackages ? "{pip,pip-*}" : "*"));
        closure.read(standardLibrary);
        closure.read(Program.prefixOf(interpreter).resolve("share/zoneinfo"));
        // glibc opens it when a thread exits early.
        closure.optionalLibrary("libgcc_s.so.1");
        if (onBase) {
            closure.read(sitePackages());
            closure.read(Path.of("/usr/local/lib").resolve(standardLibrary.getFileName()));
        }
    }

    /** Puts a folder that {@code pip install --target} made on the interpreter's path. */
    void addPackages(Closure closure, String name, Path folder, Scratch scratch) throws IOException {
        Path place = tree.mount(Layout.PYTHON_PACKAGES.resolve(name), new DiskFolder(folder, true));
        // Its scripts name the builder's own Python.
        closure.exclude(place + "/bin");
        closure.read(place);
        requireThisVersion(closure, place);
        Path pathFile = scratch.file((place + "\n").getBytes(UTF_8)).content();
        closure.read(tree.mount(sitePackages().resolve("paddock-" + name + ".pth"), new DiskFolder(pathFile, false)));
    }

    /** Runs this interpreter on the builder: the root is read-only, so what isn't compiled now is at every start. */
    void compile(Closure closure, Path interpreterOnDisk, Scratch scratch) throws IOException {
        var sources = new ArrayList<List<String>>();
        closure.nodes().forEach((path, node) -> {
            if (node instanceof Node.File file && path.toString().endsWith(".py")) {
                sources.add(List.of(file.content().toString(), path.toString()));
            }
        });
        String script = Resources.toString(Resources.getResource(Python.class, "compile.py"), UTF_8);
        Path list = scratch.file(Json.bytes(sources)).content();
        Path compiled = scratch.cache()
                .result(
                        List.of(script, interpreter.toString(), Node.fingerprint(closure.nodes())),
                        folder -> run(interpreterOnDisk, script, list, folder));
        String tag = Files.readString(compiled.resolve("tag"));
        for (int i = 0; i < sources.size(); i++) {
            Path source = Path.of(sources.get(i).getLast());
            Path output = compiled.resolve(i + ".pyc");
            if (Files.exists(output)) {
                String name = String.valueOf(source.getFileName()).replaceFirst("py$", tag + ".pyc");
                closure.add(source.resolveSibling("__pycache__/" + name), new Node.File(output, false));
            }
        }
    }

    /** No site module and no variables: nothing that was installed beside the standard library runs. */
    private static void run(Path interpreter, String script, Path argument, Path folder) throws IOException {
        var command = new ProcessBuilder(
                        interpreter.toString(), "-S", "-B", "-Wignore", "-c", script, argument.toString())
                .directory(folder.toFile());
        command.environment().clear();
        command.environment().putAll(Map.of("PYTHONHASHSEED", "0", "PYTHONUTF8", "1"));
        Tool.run(command);
    }

    /** Python would pass over a native module of another version, and report only that it is missing. */
    private void requireThisVersion(Closure closure, Path place) {
        String version = String.valueOf(interpreter.getFileName()).replaceAll("python|\\.", "");
        for (Path path : closure.nodes().keySet()) {
            var module = NATIVE_MODULE.matcher(path.toString());
            if (path.startsWith(place)
                    && module.find()
                    && !closure.nodes().containsKey(Path.of(module.replaceFirst(".cpython-" + version + "$1")))) {
                throw Problem.of(
                        "%s is built for another version than %s; install the packages with that interpreter's pip",
                        place.relativize(path), interpreter.getFileName());
            }
        }
    }

    private Path sitePackages() throws IOException {
        boolean debian = tree.lines(standardLibrary.resolve("site.py")).stream()
                .anyMatch(line -> line.contains("\"dist-packages\""));
        return debian ? Path.of("/usr/lib/python3/dist-packages") : standardLibrary.resolve("site-packages");
    }
}
