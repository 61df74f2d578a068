package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a Python interpreter needs: its standard library, the user's packages, and compiled code for both. */
record Python(Tree tree, Path interpreter, Path standardLibrary) {
    private static final Pattern NAME = Pattern.compile("python3\\.\\d+t?");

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
        Path pathFile = scratch.file((place + "\n").getBytes(UTF_8)).content();
        closure.read(tree.mount(sitePackages().resolve("paddock-" + name + ".pth"), new DiskFolder(pathFile, false)));
    }

    /** Runs this interpreter on the builder: the root is read-only, so what isn't compiled now is at every start. */
    void compile(Closure closure, Path interpreterOnDisk, Scratch scratch) throws IOException, InterruptedException {
        record Job(Path source, Path path, Path output) {}
        List<Job> jobs = closure.nodes().entrySet().stream()
                .filter(node -> node.getKey().toString().endsWith(".py"))
                .<Job>mapMulti((node, sink) -> {
                    if (node.getValue() instanceof Node.File file) {
                        sink.accept(new Job(file.content(), node.getKey(), scratch.newPath()));
                    }
                })
                .toList();
        Node.File list = scratch.file(Json.bytes(jobs.stream()
                .map(job -> List.of(
                        job.source().toString(),
                        job.path().toString(),
                        job.output().toString()))
                .toList()));
        String script = Resources.toString(Resources.getResource(Python.class, "compile.py"), UTF_8);
        // No site module and no variables: nothing that was installed beside the standard library runs.
        var command = new ProcessBuilder(
                        interpreterOnDisk.toString(),
                        "-S",
                        "-B",
                        "-Wignore",
                        "-c",
                        script,
                        list.content().toString())
                .directory(scratch.folder().toFile())
                .redirectErrorStream(true);
        command.environment().clear();
        command.environment().putAll(Map.of("PYTHONHASHSEED", "0", "PYTHONUTF8", "1"));
        Process process = command.start();
        String tag = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.waitFor() != 0 || !tag.matches("[\\w-]+")) {
            throw Problem.of("%s could not compile its library: %s", interpreterOnDisk, tag);
        }
        for (Job job : jobs) {
            if (Files.exists(job.output())) {
                String name = String.valueOf(job.path().getFileName()).replaceFirst("py$", tag + ".pyc");
                closure.add(job.path().resolveSibling("__pycache__/" + name), new Node.File(job.output(), false));
            }
        }
    }

    private Path sitePackages() throws IOException {
        boolean debian = tree.lines(standardLibrary.resolve("site.py")).stream()
                .anyMatch(line -> line.contains("\"dist-packages\""));
        return debian ? Path.of("/usr/lib/python3/dist-packages") : standardLibrary.resolve("site-packages");
    }
}
