"""Pictures. A game draws plain shapes; pygame, or a page's canvas, paints them."""
