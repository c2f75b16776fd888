import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  { ignores: ["examples/clients/api.d.ts"] },
  js.configs.recommended,
  // Their types are checked by the tests, which have the SDKs and a server to generate a client from.
  ...typescript.configs.strict.map((config) => ({ ...config, files: ["examples/**/*.ts"] })),
  { files: ["internal/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    // These files are joined into one scope, whose names tsc checks.
    files: ["internal/surface/browser/observer/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
