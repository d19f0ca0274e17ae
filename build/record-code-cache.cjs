/** Preloaded into a bundle. At exit, it writes the code cache of each chunk, with every function that has run. */
const { writeFileSync } = require("node:fs");
const vm = require("node:vm");

vm.Script = class extends vm.Script {
  /**
   * @param {string} code
   * @param {import("node:vm").ScriptOptions} options
   */
  constructor(code, options) {
    super(code, options);
    const cachePath = `${options.filename}.${process.versions.v8}.cache`;
    process.on("exit", () => writeFileSync(cachePath, this.createCachedData()));
  }
};
