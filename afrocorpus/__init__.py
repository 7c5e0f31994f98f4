"""Take an African language from web pages and Bibles to a trained, evaluated model."""
