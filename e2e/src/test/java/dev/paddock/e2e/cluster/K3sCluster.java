package dev.paddock.e2e.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.k3s.K3sContainer;
import org.testcontainers.utility.DockerImageName;

/**
 * {@code K3sCluster FOLDER NODE-PORT} starts k3s and a registry, writes the files {@code registry}, {@code url} and,
 * last, {@code kubeconfig} into the folder, and waits. Testcontainers removes the containers when this JVM ends.
 */
public final class K3sCluster {

    private static final int REGISTRY_PORT = 5000;

    private K3sCluster() {}

    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[0]);
        int nodePort = Integer.parseInt(arguments[1]);
        try (var network = Network.newNetwork();
                var registry = new GenericContainer<>("registry:3");
                var k3s = new K3sContainer(DockerImageName.parse("rancher/k3s:v1.34.3-k3s1"))) {
            registry.withNetwork(network)
                    .withNetworkAliases("registry")
                    .withExposedPorts(REGISTRY_PORT)
                    .start();
            String address = "localhost:" + registry.getMappedPort(REGISTRY_PORT);

            // The mirror lets the node pull an image by the name that the host pushed it under.
            String mirrors =
                    "mirrors: {\"%s\": {endpoint: [\"http://registry:%d\"]}}".formatted(address, REGISTRY_PORT);
            k3s.addExposedPort(nodePort);
            k3s.withNetwork(network)
                    .withCopyToContainer(Transferable.of(mirrors), "/etc/rancher/k3s/registries.yaml")
                    .start();

            Files.writeString(folder.resolve("registry"), address);
            Files.writeString(folder.resolve("url"), "https://localhost:" + k3s.getMappedPort(nodePort));
            Path whole = Files.writeString(folder.resolve("kubeconfig.part"), k3s.getKubeConfigYaml());
            Files.move(whole, folder.resolve("kubeconfig"));
            Thread.currentThread().join();
        }
    }
}
