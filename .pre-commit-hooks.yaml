- id: criteria-review-lint
  name: criteria-review lint
  description: Check acceptance criteria, and fail when an accepted scenario was reworded.
  entry: criteria-review lint
  language: python
  files: '(?i)(^|/)(acceptance|ui-qa)/.*\.(md|feature)$'
  require_serial: true
