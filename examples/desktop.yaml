# Two editors, one GTK and one Qt, on one folder. What they save leaves only as a patch.
version: 1
targets:
  documents:
    surface: desktop
    root: /srv/checkout
    level: 2
    apps:
      mousepad: {command: [mousepad, --disable-server, notes.txt]}
      featherpad: {command: [featherpad, --standalone, notes.txt]}
