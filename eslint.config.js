import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["internal/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    // These files are joined into one scope, whose names tsc checks.
    files: ["internal/surface/browser/observer/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
