// A loopback imitation of IAM Access Analyzer, and the built command pointed at it.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { BIN, ENVIRONMENT } from "../support/command.ts";

export interface Call {
  operation: string;
  token: string | null;
  body: Record<string, any>;
}

export const failure = (status: number, type: string) => ({ status, type, message: "the server says no" });

export async function analyzer(answer: (call: Call, count: number) => Record<string, any> = () => ({})) {
  const seen = { calls: [] as Call[], connections: 0, open: 0, mostOpen: 0 };
  const server = createServer((request, response) => {
    void text(request).then(async (body) => {
      const { pathname, searchParams } = new URL(request.url ?? "", "http://127.0.0.1");
      const call = {
        operation: pathname.slice(8),
        token: searchParams.get("nextToken"),
        body: JSON.parse(body),
      };
      const { status = 200, type = "", ...rest } = answer(call, seen.calls.push(call));
      seen.mostOpen = Math.max(seen.mostOpen, (seen.open += 1));
      await sleep(10);
      seen.open -= 1;
      response.writeHead(status, { "content-type": "application/json", "x-amzn-errortype": type });
      response.end(JSON.stringify({ findings: [], result: "PASS", ...rest }));
    });
  });
  server.on("connection", () => (seen.connections += 1));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());

  // With no config files and no instance metadata, the SDK has nowhere else to turn.
  const settings = {
    ...ENVIRONMENT,
    AWS_ENDPOINT_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    AWS_REGION: "eu-west-1",
    AWS_ACCESS_KEY_ID: "fake",
    AWS_SECRET_ACCESS_KEY: "fake",
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  };
  const run = (cwd: string, args: string[], env: NodeJS.ProcessEnv = {}) =>
    new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) => {
      execFile(
        process.execPath,
        [BIN, ...args],
        { cwd, env: { ...settings, ...env } },
        (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  return { seen, run, settings };
}
