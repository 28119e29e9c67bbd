// The web worker that runs Python. Each message that it receives is a request for the bridge.
const BASE_URL = new URL("..", import.meta.url);
const WASM_MIME_TYPE = "application/wasm";

async function fetchAsset(name) {
  const response = await fetch(new URL(name, BASE_URL), { cache: "no-cache" });
  if (!response.ok) throw new Error(`${name} is missing; serve the manual as mkdocs builds it`);
  return response;
}

/** Loads Pyodide from the directory that runtime.json names. */
async function loadRuntime() {
  const response = await fetchAsset("runtime.json");
  const { folder: directory, extension } = await response.json();
  const indexURL = new URL(directory, BASE_URL).href;
  try {
    const modules = ["pyodide", "pyodide.asm"].map((name) => import(`${indexURL}${name}.${extension}`));
    const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(modules);
    return await Promise.race([patchWasmInstantiation(), loadPyodide({ indexURL, createPyodideModule })]);
  } catch (error) {
    throw new Error(`Pyodide did not load from ${indexURL}; check the network (${error.message})`);
  }
}

/**
 * Makes `WebAssembly.instantiateStreaming` accept any MIME type, since some hosts send the wrong one.
 * Returns a promise that rejects if instantiation fails, in which case `loadPyodide` never settles.
 */
function patchWasmInstantiation() {
  const { instantiateStreaming } = WebAssembly;
  return new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = (response, imports) =>
      instantiateStreaming(Promise.resolve(response).then(ensureWasmMimeType), imports).catch(reject);
  });
}

function ensureWasmMimeType(response) {
  if (response.headers.get("Content-Type") === WASM_MIME_TYPE) return response;
  return new Response(response.body, { headers: { "Content-Type": WASM_MIME_TYPE } });
}

/** Starts Python, and returns a function that passes a request and its uploads to the bridge. */
async function startBridge() {
  const archivePromise = fetchAsset("python.zip").then((response) => response.arrayBuffer());
  const [pyodide, archive] = await Promise.all([loadRuntime(), archivePromise]);
  pyodide.unpackArchive(archive, "zip", { extractDir: "/sources" });
  // The working directory is removed from sys.path, because a lesson's files are written there.
  pyodide.runPython("import sys; sys.path = ['/sources', *filter(None, sys.path)]; sys.dont_write_bytecode = True");
  const { handle_request: handleRequest } = pyodide.pyimport("bridge");
  postMessage({ ready: true });
  return (request, uploads) => {
    const uploadsProxy = pyodide.toPy(uploads);
    try {
      return JSON.parse(handleRequest(JSON.stringify(request), uploadsProxy, (progress) => postMessage({ progress })));
    } finally {
      uploadsProxy.destroy();
    }
  };
}

/** Posts the last line of the message of `error`, which omits a Python traceback. */
function reportFailure(error) {
  const lines = String(error.message ?? error).trim().split("\n");
  postMessage({ failure: lines.at(-1) });
}

/** Reads the blobs in `uploads`, and posts the bridge's result for `request`. */
async function processMessage({ request, uploads }) {
  const bytesByName = {};
  for (const [name, blob] of Object.entries(uploads)) {
    if (blob) bytesByName[name] = new Uint8Array(await blob.arrayBuffer());
  }
  const callBridge = await bridgePromise;
  postMessage({ result: callBridge(request, bytesByName) });
}

const bridgePromise = startBridge();
bridgePromise.catch(reportFailure);

// Messages are processed in order, although reading their uploads is asynchronous.
let messageQueue = bridgePromise;
onmessage = ({ data }) => {
  messageQueue = messageQueue.then(() => processMessage(data)).catch(reportFailure);
};
