# nano on one folder. It has no connection, so its keys are safe: what it saves leaves only as a patch.
version: 1
targets:
  notes:
    surface: terminal
    root: /srv/checkout
    level: 2
    start: nano
    apps:
      nano:
        command: [nano, notes.txt]
        screens: [{shows: GNU nano, row: 1, safe: [Enter]}]
