import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";
import noShadowableDom from "./scripts/no-shadowable-dom.js";

export default [
  { ignores: ["examples/clients/api.d.ts", "**/*.bundle.js"] },
  js.configs.recommended,
  // Their types are checked by the tests, which have the SDKs and a server to generate a client from.
  ...typescript.configs.strict.map((config) => ({ ...config, files: ["examples/**/*.ts"] })),
  { files: ["packaging/**/*.cjs"], languageOptions: { globals: globals.node } },
  { files: ["internal/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: ["internal/surface/browser/observer/*.js"],
    ignores: ["**/dom.js"],
    languageOptions: { parser: typescript.parser, parserOptions: { projectService: true } },
    plugins: { local: { rules: { "no-shadowable-dom": noShadowableDom } } },
    rules: { "local/no-shadowable-dom": "error" },
  },
];
