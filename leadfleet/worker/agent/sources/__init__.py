"""The sources that answer a company's open questions, and the order in which they are asked."""
