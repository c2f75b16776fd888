#!/usr/bin/env bash
# The widgets that business apps are made of, from npm. They need no server, so serve prints the folder that holds them.
# shellcheck source=e2e/apps/lib.sh
. "$(dirname "$0")/lib.sh"

fetch_widgets() {
  npm install --prefix . --silent --ignore-scripts --no-audit --no-fund --legacy-peer-deps \
    ag-grid-community@36.3.0 tabulator-tables@6.7.1 handsontable@18.1.1 datatables.net@3.1.6 jstree@3.3.17 \
    monaco-editor@0.58.0 codemirror@6.0.2 codemirror5@npm:codemirror@5.65.20 ace-builds@1.45.2 ckeditor5@49.2.0 tinymce@8.11.1 trix@2.1.19 \
    flatpickr@4.6.13 jquery@3.7.1 jquery-ui@1.14.2 select2@4.1.0 tom-select@2.7.0 choices.js@11.2.4 inputmask@5.0.9 imask@7.6.1 \
    nouislider@15.8.1 dropzone@6.3.5 sortablejs@1.15.7 chart.js@4.6.4 @fortawesome/fontawesome-free@7.3.1 \
    react@19.3.1 react-dom@19.3.1 dayjs@1 @emotion/react@11 @emotion/styled@11 @mui/material@9.6.0 @mui/x-data-grid@9.19.0 \
    @mui/x-date-pickers@9.19.0 antd@6.7.5 \
    @openui5/{sap.ui.core,sap.m,sap.ui.layout,sap.ui.unified,themelib_sap_horizon}@1.152.0 less-openui5@0.11
  # OpenUI5 comes as source, in one package for each library, and with its theme yet to be compiled.
  mkdir node_modules/openui5
  for library in node_modules/@openui5/*/src; do cp -r "$library"/. node_modules/openui5; done
  # shellcheck disable=SC2016 # Node expands these
  node -e '
    for (const library of ["ui/core", "m", "ui/layout", "ui/unified"]) {
      const theme = `sap/${library}/themes/sap_horizon`;
      new (require("less-openui5").Builder)().build({ lessInputPath: `${theme}/library.source.less`, rootPaths: ["node_modules/openui5"], library: { name: "sap." + library.replace("/", ".") } })
        .then(({ css }) => require("fs").writeFileSync(`node_modules/openui5/${theme}/library.css`, css));
    }'
}

install_app() {
  command -v npm >/dev/null || apt_install npm
  cached "$CACHE/gallery" fetch_widgets
}

serve_app() { echo "$CACHE/gallery/node_modules"; }

main "$@"
