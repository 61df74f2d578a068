// The scenarios that need no prompts, resources, logging or tools with the suite's own names. McpIT runs this.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { request } from "node:https";
import { after, test } from "node:test";
import { promisify } from "node:util";

const { PADDOCK_URL, ORG, TOKEN } = process.env;

// The suite can't send a token, so this adds one and changes nothing else.
const relay = createServer((incoming, outgoing) => {
  const { method, url, headers } = incoming;
  const options = { method, servername: "localhost", headers: { ...headers, authorization: `Bearer ${TOKEN}` } };
  incoming.pipe(request(PADDOCK_URL + url, options, (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers))));
}).listen(0, "127.0.0.1");
await once(relay, "listening");
after(() => relay.close());

const url = `http://127.0.0.1:${relay.address().port}/mcp?org=${ORG}&manifest=toolbox`;
for (const scenario of ["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"]) {
  test(scenario, async () => {
    const suite = `${import.meta.dirname}/node_modules/.bin/conformance`;
    const { stdout } = await promisify(execFile)(suite, ["server", "--url", url, "--scenario", scenario]);
    assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
  });
}
