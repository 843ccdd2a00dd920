. ./cart.sh

actual=$(total 250 100 49)
if [ "$actual" != 399 ]; then
    echo "FAIL total 250 100 49: expected 399, got $actual"
    exit 1
fi
echo "ok, 1 test passed"
