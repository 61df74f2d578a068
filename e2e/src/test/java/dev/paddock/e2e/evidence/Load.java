package dev.paddock.e2e.evidence;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Waiting.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Api;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Unchecked;
import dev.paddock.e2e.harness.Upstream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Agents that keep runs going. Each operation leaves a mark, in the workspace or at the upstream. */
final class Load implements AutoCloseable {
    private static final int AGENTS = 3;
    private static final String MARK = """
            import sys, time
            print(sys.argv[1], file=open('outputs/trace', 'a'), flush=True)
            time.sleep(int(sys.argv[2]) / 1000)
            print(open('outputs/trace').read(), end='')
            """;

    private final TestOrg org;
    private final Api api;
    private final List<OpenRun> runs = new CopyOnWriteArrayList<>();
    private final List<Agent> agents = new ArrayList<>();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private volatile boolean stopping;

    Load(TestOrg org, Upstream upstream, Random random) {
        this.org = org;
        upstream.equip(
                org,
                "[{name: writes, when: 'op == \"http_request\"', effect: Allow}]",
                "",
                upstream.tool(org, "site", "{methods: [POST], requestsPerMinute: 100000}"));
        api = OpenRun.agent(org);
        for (int i = 0; i < AGENTS; i++) {
            agents.add(new Agent(new Random(random.nextLong())));
        }
        awaitProgress();
    }

    /** Waits until every agent has had two more operations succeed. */
    void awaitProgress() {
        List<Integer> before =
                agents.stream().map(agent -> agent.successes.get()).toList();
        eventually("every agent to get on")
                .until(() ->
                        IntStream.range(0, AGENTS).allMatch(i -> agents.get(i).successes() >= before.get(i) + 2));
    }

    /** Acts on a live run, which its agent doesn't close meanwhile. */
    void withRun(Consumer<OpenRun> action) {
        Agent agent = agents.getFirst();
        agent.lingering = true;
        try {
            awaitProgress();
            action.accept(agent.current.get());
        } finally {
            agent.lingering = false;
        }
    }

    /** Lets the agents close their runs, and returns all that they opened. */
    List<OpenRun> finish() {
        stopping = true;
        agents.forEach(agent -> Unchecked.call(agent.work::get));
        return runs;
    }

    @Override
    public void close() {
        stopping = true;
        threads.shutdownNow();
    }

    private final class Agent {
        private final Random random;
        private final AtomicInteger successes = new AtomicInteger();
        private final AtomicReference<OpenRun> current = new AtomicReference<>();
        private final Future<?> work;
        private volatile boolean lingering;

        Agent(Random random) {
            this.random = random;
            work = threads.submit(() -> {
                while (!stopping) {
                    serve(new OpenRun(org, api, "workspace-write", "network-proxy-only"));
                }
            });
        }

        int successes() {
            if (work.isDone()) {
                Unchecked.call(work::get);
            }
            return successes.get();
        }

        private void serve(OpenRun run) {
            runs.add(run);
            current.set(run);
            int length = random.nextInt(3, 25);
            for (int i = 1; (i <= length || lingering) && !stopping; i++) {
                String id = "op-" + i;
                JsonNode answer = run.send(
                        id,
                        random.nextInt(3) == 0
                                ? Operations.call("site", "POST", "/slow/" + run.name() + "/" + id)
                                : exec("python", "-c", MARK, id, "" + random.nextInt(300)));
                if (!answer.has("op")) {
                    break;
                }
                successes.addAndGet(answer.path("status").asText().equals("ok") ? 1 : 0);
            }
            run.close();
        }
    }
}
