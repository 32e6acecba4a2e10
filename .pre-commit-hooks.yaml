- id: criteria-review-lint
  name: criteria-review lint
  description: Check acceptance criteria, and fail when an accepted scenario was reworded.
  entry: criteria-review lint
  language: python
  files: '(?i)(^|/)((acceptance|ui-qa)/.*\.(md|feature)|features/.+\.feature(\.md)?|([\w-]+-)?specs/.+/(spec|requirements)\.md|(_bmad-output|docs/stories|\.?backlog/tasks)/.+\.md|docs/epics\.md)$'
  exclude: '(?i)(^|/)(openspec/(changes/archive|schemas)|(specs|stories|_bmad-output(/[^/]+)?)/(_?archived?|_?templates?)|_bmad)/'
  require_serial: true
