/// <reference types="vite/types/importMeta.d.ts" />

/** Vite bundles such an import as the file's text. */
declare module "*?raw" {
  const text: string;
  export default text;
}
