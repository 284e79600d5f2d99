// Makes each call in a file over stdio and then HTTP, and prints the results one a line.
import { readFileSync } from "node:fs";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [program, url, key, path] = process.argv.slice(2);
const calls: { name: string; arguments: Record<string, unknown> }[] = JSON.parse(readFileSync(path, "utf8"));
const transports = [
  new StdioClientTransport({ command: program, args: ["mcp"], env: { CLIPLOG_HOME: process.env.CLIPLOG_HOME ?? "" } }),
  new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { "x-api-key": key } } }),
];
for (const transport of transports) {
  const client = new Client({ name: "typescript-sdk", version: "1" });
  await client.connect(transport);
  await client.listTools();
  for (const call of calls) {
    const result = await client.callTool({ name: call.name, arguments: call.arguments });
    console.log(JSON.stringify(result.structuredContent));
  }
  await client.close();
}
