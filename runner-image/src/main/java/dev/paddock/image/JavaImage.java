package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.zip.ZipFile;

/** An image of a Java program: a small runtime, the system libraries under it, the program at /app, and no shell. */
final class JavaImage {
    private static final Path JAVA = Path.of("/opt/java");
    private static final Path APP = Path.of("/app");

    /**
     * Classes, compiled code, the compiler and native libraries take up to 300 MiB, so of 512 the heap can have
     * only about a third. The first sizes of the heap and of metaspace spare the start its full collections. Code that
     * runs once for each run would be interpreted for hundreds of runs, so it is compiled sooner.
     */
    private static final List<String> OPTIONS = List.of(
            "-XX:+UseSerialGC",
            JavaRuntime.OBJECT_LAYOUT,
            "-XX:InitialRAMPercentage=15",
            "-XX:MaxRAMPercentage=35",
            "-XX:ReservedCodeCacheSize=80m",
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=MemLimit,*.*,24m",
            "-XX:MetaspaceSize=128m",
            "-XX:Tier0InvokeNotifyFreqLog=2",
            "-XX:Tier3InvocationThreshold=10",
            "-XX:Tier3MinInvocationThreshold=5",
            "-XX:Tier3CompileThreshold=200",
            "-XX:TrimNativeHeapInterval=10000",
            "-XX:-UsePerfData",
            "-XX:+ExitOnOutOfMemoryError",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow");

    private JavaImage() {}

    /**
     * The body of a main method, for the program that {@code jar} starts. It pushes the image and prints
     * {@code REPOSITORY@sha256:…}, or writes an OCI archive and the SBOM of what lies under the program.
     */
    static void make(String jar, String[] arguments) throws IOException {
        try (var scratch = new Scratch(Cache.of(System.getenv()))) {
            boolean insecure = arguments.length == 3 && arguments[2].equals("--insecure-registry");
            boolean toFiles = arguments.length == 4 && arguments[1].equals("--output");
            if (arguments.length != 2 && !insecure && !toFiles) {
                throw Problem.of(
                        "the arguments are FOLDER REFERENCE [--insecure-registry], or FOLDER --output ARCHIVE SBOM");
            }
            Path app = Path.of(arguments[0]);
            if (!Files.isRegularFile(app.resolve(jar))) {
                throw Problem.of("%s has no %s; package it first", app, jar);
            }
            Built built = build(app, jar, scratch);
            if (toFiles) {
                built.image().archive(Path.of(arguments[2]), scratch);
                Files.write(Path.of(arguments[3]), built.systemSbom());
            } else {
                try (var repository = Repository.target(arguments[1], Registries.of(System.getenv(), insecure))) {
                    System.out.println(repository.push(built.image()));
                }
            }
        } catch (RefusedException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    private record Built(Image image, Tree tree, NavigableMap<Path, Node> system) {
        byte[] systemSbom() throws IOException {
            return Sbom.of("java", Runtime.version().toString(), system, new Packages(tree), Optional.empty());
        }
    }

    private static Built build(Path app, String jar, Scratch scratch) throws IOException {
        Platform platform = Platform.ofThisMachine();
        Tree tree = Tree.ofThisMachine();
        tree.mount(JAVA, new DiskFolder(JavaRuntime.linked(scratch.cache()), false));
        tree.mount(APP, new DiskFolder(app.toRealPath(), true));
        var program = new Closure(tree, platform);
        program.read(APP);

        // Dependencies change seldom, so they get a layer of their own, which the registry then has already.
        var isDependency = Closure.matcher(APP + "/lib/**.jar");
        Map<Boolean, Map<Path, Node>> parts = program.nodes().entrySet().stream()
                .collect(Collectors.partitioningBy(
                        node -> isDependency.matches(node.getKey())
                                && !node.getKey().toString().contains("paddock"),
                        Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
        var layers = new ArrayList<Layer>();
        NavigableMap<Path, Node> system = system(tree, platform, program.nodes(), scratch);
        layers.add(Layer.compressed(system, scratch.cache()));
        for (boolean dependencies : List.of(true, false)) {
            layers.add(Layer.stored(parts.getOrDefault(dependencies, Map.of()), scratch.cache()));
        }

        ObjectNode settings = Json.object().put("WorkingDir", APP.toString());
        var entrypoint = settings.putArray("Entrypoint").add(JAVA + "/bin/java");
        OPTIONS.forEach(entrypoint::add);
        entrypoint.add("-jar").add(APP.resolve(jar).toString());
        settings.putArray("Env")
                .add("PATH=" + JAVA + "/bin")
                .add("LANG=C.UTF-8")
                .add("MALLOC_ARENA_MAX=2");
        return new Built(Image.of(platform, layers, settings, scratch), tree, system);
    }

    private static NavigableMap<Path, Node> system(
            Tree tree, Platform platform, Map<Path, Node> program, Scratch scratch) throws IOException {
        var closure = new Closure(tree, platform);
        // Screens and sound.
        closure.exclude("lib{awt_xawt,jawt,splashscreen,jsound,fontmanager,freetype}.so");
        closure.execute(JAVA.resolve("bin/java"));
        closure.read(JAVA);
        // Before glibc 2.34, names were resolved by modules.
        closure.optionalLibrary("libnss_files.so.2");
        closure.optionalLibrary("libnss_dns.so.2");
        for (var node : program.entrySet()) {
            if (node.getValue() instanceof Node.File jar
                    && node.getKey().toString().matches(".*sqlite-jdbc.*\\.jar")) {
                addSqlite(closure, jar.content(), platform, scratch);
            }
        }
        SystemData.complete(closure);
        var nodes = new TreeMap<>(closure.nodes());
        nodes.put(Path.of("/etc/nsswitch.conf"), scratch.file("passwd: files\nhosts: files dns\n".getBytes(UTF_8)));
        nodes.put(
                Path.of("/etc/passwd"),
                scratch.file("paddock:x:%d:%<d::/tmp:/nonexistent\n"
                        .formatted(Image.USER)
                        .getBytes(UTF_8)));
        nodes.put(Path.of("/tmp"), Node.FOLDER);
        nodes.put(Path.of("/data"), Node.FOLDER);
        return nodes;
    }

    private static void addSqlite(Closure closure, Path jar, Platform platform, Scratch scratch) throws IOException {
        try (var zip = new ZipFile(jar.toFile())) {
            var entry = zip.getEntry("org/sqlite/native/Linux/" + platform.processor() + "/libsqlitejdbc.so");
            if (entry != null) {
                Path library = scratch.newPath();
                Files.copy(zip.getInputStream(entry), library);
                Path name = APP.resolve(entry.getName());
                Elf.read(library, name).ifPresent(elf -> closure.loads(name, elf));
            }
        }
    }
}
