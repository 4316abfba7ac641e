"""The scikit-learn faces of burnish's engines."""
