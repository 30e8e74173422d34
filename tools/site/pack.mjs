// Run a Python script in Pyodide, with a folder as /job: node pack.mjs PYODIDE SCRIPT FOLDER
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [home, script, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${home}/pyodide.mjs`));
const python = await loadPyodide();
python.mountNodeFS("/job", folder);
python.runPython(readFileSync(script, "utf8"));
