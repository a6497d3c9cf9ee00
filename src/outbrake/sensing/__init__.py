"""From world poses to what a driver can know."""
