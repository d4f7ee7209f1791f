"""From mentions to the clusters that each mean one place."""
