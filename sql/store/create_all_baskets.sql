-- Makes the view of every dataset's baskets, which the public view reads.
CREATE OR REPLACE VIEW sqlfim_store.baskets AS
$parts
