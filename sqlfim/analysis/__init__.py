"""What an analyst does with itemsets: rules, condensed sets, recommendations and exports."""
