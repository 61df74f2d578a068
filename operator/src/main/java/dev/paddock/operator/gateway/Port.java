package dev.paddock.operator.gateway;

import dev.paddock.operator.kube.Threads;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.jboss.logging.Logger;

/** Accepts TCP connections, and serves each on a virtual thread. */
final class Port {
    private static final Logger LOG = Logger.getLogger(Port.class);
    private static final int BACKLOG = 4096;

    interface Server {
        void serve(Socket socket) throws IOException, InterruptedException;
    }

    private Port() {}

    static void listen(int port, Server server) throws IOException {
        var listener = new ServerSocket(port, BACKLOG);
        Threads.start("port " + port, () -> {
            while (true) {
                try {
                    serve(listener.accept(), server);
                } catch (IOException e) {
                    LOG.errorf("port %d can't take connections: %s", port, e.getMessage());
                    Thread.sleep(Duration.ofSeconds(1));
                }
            }
        });
    }

    private static void serve(Socket socket, Server server) {
        Threads.start("connection", () -> {
            try (socket) {
                server.serve(socket);
            } catch (IOException e) {
                LOG.debugf("the connection from %s ended: %s", socket.getInetAddress(), e);
            }
        });
    }
}
