"""Why a translation won: derivations, forced decoding and rule lookup."""
