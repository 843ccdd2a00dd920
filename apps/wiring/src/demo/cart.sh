# Prints the sum of its arguments, which are prices in cents.
total() {
    sum=0
    while [ $# -gt 1 ]; do
        sum=$((sum + $1))
        shift
    done
    echo "$sum"
}
