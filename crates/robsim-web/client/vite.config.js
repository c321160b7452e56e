import { readFileSync } from "node:fs";
import { defineConfig } from "vite";

// Each page carries a copy of its libraries, and so must carry their licences.
const LIBRARIES = { report: ["three"], cockpit: ["three", "uplot"] };
const notice = (name) => `/*! Includes ${name}.\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8").trim()}\n*/`;

export default defineConfig(({ mode: page }) => ({
  // Stated so that no folder above this one is searched for settings.
  css: { postcss: {} },
  build: {
    lib: { entry: `src/${page}/main.ts`, formats: ["iife"], name: "robsim", fileName: () => `${page}.js` },
    emptyOutDir: false,
    reportCompressedSize: false,
    rolldownOptions: { output: { postBanner: LIBRARIES[page].map(notice).join("\n") } },
  },
}));
