// Asks oxlint's language server for edits, which none of its reports hold.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { Crash, byteOffsets } = require("./driver.cjs");

function connect(program) {
  const server = spawn(program, ["--lsp"], { stdio: ["pipe", "pipe", "ignore"] });
  const waiting = new Map();
  let [received, count] = [Buffer.alloc(0), 0];
  const send = (message) => {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  };
  server.stdout.on("data", (data) => {
    received = Buffer.concat([received, data]);
    for (let head; (head = /Content-Length: (\d+)\r\n\r\n/.exec(received.toString("latin1", 0, 200))); ) {
      const start = head.index + head[0].length;
      if (received.length < start + Number(head[1])) return;
      const { id, method, result } = JSON.parse(received.subarray(start, start + Number(head[1])));
      received = received.subarray(start + Number(head[1]));
      if (!method) waiting.get(id)?.(result);
      else if (id !== undefined) send({ id, result: null });
    }
  });
  server.stdin.on("error", () => {}); // its end is noticed below
  const ended = new Promise((resolve) => server.on("close", resolve));
  return {
    tell: (method, params) => send({ method, params }),
    ask: (method, params) =>
      new Promise((resolve, reject) => {
        waiting.set(++count, resolve);
        ended.then(() => reject(new Crash("Its language server died.")));
        send({ id: count, method, params });
      }),
    close: () => server.kill(),
  };
}

/** Each diagnostic's actions come in a row that ends with the one that turns its rule off for the file. */
function firstFixes(actions) {
  const fixes = [];
  let first = null;
  for (const { title, edit } of actions) {
    const last = /^Disable (?:\S+\/)?(\S+) for this whole file$/.exec(title);
    if (last) {
      fixes.push({ name: last[1], edits: first });
      first = null;
    } else if (!/^Disable \S+ for this line$/.test(title)) first ??= Object.values(edit.changes)[0];
  }
  return fixes;
}

async function inFile(server, file) {
  const text = fs.readFileSync(file, "utf8");
  const textDocument = { uri: pathToFileURL(file).href };
  server.tell("textDocument/didOpen", { textDocument: { ...textDocument, languageId: "", version: 1, text } });
  const items = (await server.ask("textDocument/diagnostic", { textDocument }))?.items ?? [];
  const range = { start: { line: 0, character: 0 }, end: { line: text.length, character: 0 } };
  const context = { diagnostics: [], only: ["quickfix"] };
  const fixes = firstFixes((await server.ask("textDocument/codeAction", { textDocument, range, context })) ?? []);
  server.tell("textDocument/didClose", { textDocument });
  const offset = byteOffsets(text, (line) => line.split(""));
  const at = ({ line, character }) => offset(line, character);
  const span = ({ start, end }) => ({ start: at(start), end: at(end) });
  // A further place of a diagnostic is listed as a hint of its own, which has no actions.
  const diagnostics = items.filter((item) => item.code && item.severity < 3);
  const paired = diagnostics.length === fixes.length && fixes.every(({ name }, index) => diagnostics[index].code.endsWith(`(${name})`));
  if (!paired) return [];
  return diagnostics.map((item, index) => ({
    file,
    code: item.code,
    message: item.message,
    ...span(item.range),
    edits: fixes[index].edits?.map((edit) => ({ ...span(edit.range), text: edit.newText })),
  }));
}

/** The server's diagnostics in these files, each with the edits of its first fix of this kind. */
async function diagnosticsWithEdits(program, options, files) {
  const server = connect(program);
  const uri = pathToFileURL(process.cwd()).href;
  try {
    const answer = await server.ask("initialize", {
      rootUri: uri,
      workspaceFolders: [{ uri, name: "project" }],
      capabilities: { textDocument: { diagnostic: {} }, workspace: { diagnostics: { refreshSupport: true } } },
      initializationOptions: [{ workspaceUri: uri, options }],
    });
    if (!answer?.capabilities.diagnosticProvider) return [];
    server.tell("initialized", {});
    const found = [];
    for (const file of files) found.push(await inFile(server, file));
    return found.flat();
  } finally {
    server.close();
  }
}

module.exports = { diagnosticsWithEdits };
