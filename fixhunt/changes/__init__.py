"""Where a scan's sites come from. Each source is one module, behind the protocol in `source`."""
