"""Memory: the familiar and the unfamiliar of Allen, Yildirim and Tenenbaum, on signatures."""
