version: 1
targets:
  help:
    origins: [https://help.example]
    level: 2 # typing needs it; the site has nothing to submit
