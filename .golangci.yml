version: "2"
linters:
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
    depguard:
      rules:
        shared:
          files: ["${base-path}/shared/**"]
          deny:
            - { pkg: github.com/muyu-harness/muyu/services, desc: shared imports no service }
        adapter:
          files: ["${base-path}/services/adapter/**"]
          list-mode: lax
          allow: [github.com/muyu-harness/muyu/services/adapter]
          deny:
            - { pkg: github.com/muyu-harness/muyu/services, desc: services meet only on the bus }
        agent:
          files: ["${base-path}/services/agent/**"]
          list-mode: lax
          allow: [github.com/muyu-harness/muyu/services/agent]
          deny:
            - { pkg: github.com/muyu-harness/muyu/services, desc: services meet only on the bus }
        bus:
          files: ["${base-path}/services/bus/**"]
          list-mode: lax
          allow: [github.com/muyu-harness/muyu/services/bus]
          deny:
            - { pkg: github.com/muyu-harness/muyu/services, desc: services meet only on the bus }
        runner:
          files: ["${base-path}/services/runner/**"]
          list-mode: lax
          allow: [github.com/muyu-harness/muyu/services/runner]
          deny:
            - { pkg: github.com/muyu-harness/muyu/services, desc: services meet only on the bus }
        tools:
          files: ["${base-path}/services/tools/**"]
          list-mode: lax
          allow: [github.com/muyu-harness/muyu/services/tools]
          deny:
            - { pkg: github.com/muyu-harness/muyu/services, desc: services meet only on the bus }
        ui:
          files: ["${base-path}/services/ui/**"]
          list-mode: lax
          allow: [github.com/muyu-harness/muyu/services/ui]
          deny:
            - { pkg: github.com/muyu-harness/muyu/services, desc: services meet only on the bus }
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/muyu-harness/muyu]
