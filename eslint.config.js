import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const MARKUP = "Users' text must stay text. Use `make` or `fill`.";

export default defineConfig([
  globalIgnores([".venv*", "build"]),
  {
    files: ["lda_cluster/**/*.js"],
    extends: [js.configs.recommended],
    languageOptions: { globals: { ...globals.browser, Plotly: "readonly" } },
    rules: {
      eqeqeq: ["error", "smart"],
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: MARKUP })),
      ],
    },
  },
]);
