"""What limits each kernel, and what to try next. See docs/findings.md."""
