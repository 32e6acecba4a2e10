version: 1
entries:
  audit-pbi-005:
    kind: "audit"
    item: "pbi-005"
    verdict: "pass"
    fingerprint: "5b7a5bd7"
    by: "architect"
    on: "2026-03-04"
    remarks: []
