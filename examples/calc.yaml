# LibreOffice Calc on one workbook. The approver sees the cells that change.
version: 1
targets:
  sheets:
    surface: desktop
    root: /srv/checkout
    level: 2
    read_only: [/etc/libreoffice]
    start: calc
    apps:
      calc:
        command: [/usr/lib/libreoffice/program/oosplash, --calc, --nologo, --norestore, book.xlsx]
        commands: [/usr/lib/libreoffice/program/soffice.bin]
        env: {SAL_USE_VCLPLUGIN: gtk3}
