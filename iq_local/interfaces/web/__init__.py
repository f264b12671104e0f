"""The loopback server, its web app, and the Chrome side panel."""
