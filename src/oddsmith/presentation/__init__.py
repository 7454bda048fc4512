"""How answers reach people: numbers as text, documents, JSON and charts."""
