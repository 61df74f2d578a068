// The official SDK as the client. McpIT runs this, for an Org whose manifest has the tool "books".
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { PADDOCK_URL, ORG, TOKEN, AGENT_KUBECONFIG } = process.env;

const transports = {
  http: () =>
    new StreamableHTTPClientTransport(
      new URL(`${PADDOCK_URL}/mcp?org=${ORG}&manifest=toolbox&mode=workspace-write&mode=network-proxy-only`),
      { requestInit: { headers: { Authorization: `Bearer ${TOKEN}` } } },
    ),
  stdio: () =>
    new StdioClientTransport({
      command: "paddock",
      args: ["mcp", "--manifest", "toolbox", "--mode", "workspace-write", "--mode", "network-proxy-only"],
      env: { ...process.env, KUBECONFIG: AGENT_KUBECONFIG },
    }),
};

for (const [name, makeTransport] of Object.entries(transports)) {
  test(`an agent works over ${name}`, async (t) => {
    // It first asks for a revision without sessions, and must find its way back.
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
    const transport = makeTransport();
    await client.connect(transport);
    t.after(async () => {
      await transport.terminateSession?.();
      await client.close();
    });
    const call = async (name, args) => {
      const result = await client.callTool({ name, arguments: args });
      assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
      return { ...result.structuredContent, isError: result.isError };
    };

    const tools = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
    assert.deepEqual(Object.keys(tools).toSorted(), [
      "artifact_list", "artifact_read", "artifact_write", "books", "exec_argv", "http_request", "wait_for_approval",
    ]);
    assert.match(tools.exec_argv.description, /python/);
    assert.match(tools.books.description, /The company's books/);
    assert.deepEqual(tools.books.inputSchema.properties.method.enum.toSorted(), ["GET", "POST"]);

    await call("artifact_write", { path: "tmp/我的 文件", content: "é\n😀" });
    assert.partialDeepStrictEqual(await call("exec_argv", { argv: ["cat", "tmp/我的 文件"] }), { stdout: "é\n😀", isError: false });
    assert.partialDeepStrictEqual(await call("artifact_list"), { status: "ok" });

    const denied = await call("exec_argv", { argv: ["bash", "-c", "ls"] });
    assert.partialDeepStrictEqual(denied, { status: "denied", reason: "executable_not_allowed", isError: true });
    assert.match(denied.message, /it allows .*python/);
    assert.match((await call("exec_argv", { args: ["ls"] })).message, /args\.args.*argv/);

    assert.partialDeepStrictEqual(await call("books", { path: "/totals" }), { httpStatus: 200 });
    const held = await call("books", { method: "POST", path: "/invoices", body: "{}" });
    assert.partialDeepStrictEqual(held, { status: "awaiting_approval", isError: false });
    assert.equal((await call("wait_for_approval", { id: held.id, timeoutMs: 0 })).status, "awaiting_approval");
    const waiting = call("wait_for_approval", { id: held.id });
    await client.ping();
    execFileSync("paddock", ["approve", held.grant, "--org", ORG]);
    assert.partialDeepStrictEqual(await waiting, { status: "ok", httpStatus: 200 });
  });
}
