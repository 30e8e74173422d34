// Pyodide, running tools/site/in_page/cell.py on each request that the page sends.
const runtime = (name) => new URL(`../runtime/${name}`, import.meta.url).href;

async function bytes(name) {
  const response = await fetch(runtime(name), { cache: "no-cache" });
  if (!response.ok) throw new Error(response.status === 404 ? "absent" : "load");
  return response.arrayBuffer();
}

// An import cannot wait for a promise, and only formulas need sympy.
function bytesAtOnce(name) {
  postMessage({ loading: true });
  const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
  request.open("GET", runtime(name), false);
  try {
    request.send();
  } finally {
    postMessage(request.status === 200 ? {} : { failure: "load" });
  }
  return new Uint8Array(request.response);
}

async function start() {
  const course = await bytes("course.zip"), numpy = bytes("numpy.zip");
  const python = await (await import(runtime("pyodide.mjs"))).loadPyodide();
  for (const archive of [course, await numpy]) {
    python.unpackArchive(archive, "zip", { extractDir: python.FS.cwd() });
  }
  python.pyimport("in_page.libraries").offer_sympy((file) => {
    python.FS.writeFile(file, bytesAtOnce("sympy.zip"));
  });
  return python.pyimport("in_page.cell").run;
}

let started;
onmessage = async ({ data: request }) => {
  let run;
  try {
    run = await (started ??= start());
  } catch (error) {
    console.error(error);
    return postMessage({ failure: error.message === "absent" ? "absent" : "load" });
  }
  try {
    postMessage({});
    for (const reply of run(JSON.stringify(request))) postMessage({ reply: JSON.parse(reply) });
  } catch (error) {
    console.error(error);
    postMessage({ failure: "crash" });
  }
};
