"""The closed vocabularies of a fingerprint: each maps the stored value to its label."""

CATEGORIES = {
    "library": "Library",
    "framework": "Framework",
    "cli": "Command-line tool",
    "app": "Desktop or mobile app",
    "service": "Server or web app",
    "devtool": "Developer tool",
    "infrastructure": "Infrastructure",
    "database": "Database",
    "language": "Language or runtime",
    "system": "System or hardware",
    "model": "Model or research code",
    "plugin": "Plugin or extension",
    "game": "Game",
    "template": "Template or example",
    "config": "Configuration or theme",
    "data": "Data or assets",
    "learning": "Book, course or guide",
    "list": "Curated list",
    "other": "Other",
}

MATURITIES = {
    "experimental": "Experimental",
    "developing": "In development",
    "stable": "Stable",
    "deprecated": "Deprecated",
    "unknown": "Not stated",
}

AUDIENCES = {
    "frontend": "Front-end developers",
    "backend": "Back-end developers",
    "mobile": "Mobile developers",
    "systems": "Systems programmers",
    "games": "Game developers",
    "hardware": "Hardware makers",
    "developers": "Developers in general",
    "operations": "Operations engineers",
    "security": "Security practitioners",
    "data": "Data engineers and analysts",
    "ml": "Machine-learning practitioners",
    "researchers": "Researchers",
    "designers": "Designers and artists",
    "self-hosters": "Self-hosters",
    "learners": "Learners",
    "everyone": "Everyone",
}
