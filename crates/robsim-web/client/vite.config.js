import { readFileSync } from "node:fs";
import { defineConfig } from "vite";

// Every report carries a copy of three.js, and so must carry its licence.
const licence = readFileSync("node_modules/three/LICENSE", "utf8").trim();

export default defineConfig({
  // Stated so that no folder above this one is searched for settings.
  css: { postcss: {} },
  build: {
    lib: { entry: "src/report/main.ts", formats: ["iife"], name: "robsim", fileName: () => "client.js" },
    reportCompressedSize: false,
    rolldownOptions: { output: { postBanner: `/*! Includes three.js.\n\n${licence}\n*/` } },
  },
});
