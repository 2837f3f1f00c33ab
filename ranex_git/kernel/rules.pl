% The logic of the gate. Nothing else decides an outcome or a cause.
%
% Each `%!` line says what a predicate means, with [the words when it holds|and when it does not].
% One with no clauses is a fact, supplied from the policy, the subject and the admitted records.
% No rule is recursive. count(X, Goal, N) holds when Goal has N distinct solutions for X.

% ---- The outcome ---------------------------------------------------------------------------

%! gate(G): gate G [applies|does not apply]
%! basis(B): the rules in force [are|are not] those of the B
%! outcome(O): the outcome [is|is not] O
outcome(pass) :- passes.
outcome(fail) :- fails.
outcome(not_proven) :- \+ passes, \+ fails.

%! passes: [every|not every] requirement is proven
passes :- gate(_), forall(needed(Kind, Name), met(Kind, Name)).

%! fails: [something|nothing] was observed failing
fails :- blocked(Name), failing(Name).

%! blocked(N): N [blocks|does not block] the change
blocked(Name) :- needed(Kind, Name), \+ met(Kind, Name).

%! claim(C, D): claim C [is|is not] required, with definition D
%! protected(G, X): the change [touches|does not touch] X that gate G protects
%! rewrite(How): the update [is|is not] a How of a gated ref
%! candidate_policy(State): the candidate's policy [is|is not] State
%! unknown(R): R [is|is not] of a kind that this version cannot read
%! needed(Kind, N): N [is|is not] required
needed(claim, C) :- claim(C, _).
needed(duty, review) :- in_review(_).
needed(duty, scope) :- in_review(_), submitted(I), scope(I, _).
needed(duty, protect) :- protected(_, _), \+ basis(bootstrap), \+ basis(recovery).
needed(duty, history) :- rewrite(_).
needed(duty, policy) :- candidate_policy(_).
needed(duty, unclassified) :- unknown(_).

%! met(Kind, N): Kind N [is|is not] met
met(claim, C) :-
    complete_run(C, _),
    forall(result(R, C, failed), excused(R)),
    forall(unlisted(C, List), excused(List)).
met(duty, review) :- \+ failing(review), submitted(_), forall(asked(G, I), agreed(G, I)).
met(duty, scope) :- \+ failing(scope).
met(duty, protect) :- \+ failing(protect), forall(protected(G, X), guarded(G, X)).
met(duty, history) :- excused(update).
met(duty, policy) :- candidate_policy(valid).
met(duty, unclassified) :- forall(unknown(R), excused(R)).

% ---- Claims --------------------------------------------------------------------------------

%! run(R, C, D, Result): R [has|has not] Result C, with definition D
%! signer(R, P): R [is|is not] signed by P
%! lacks(R, Tests): R [skipped or lost|did not skip or lose] Tests
%! unlisted(C, List): List [is|is not] missing from the base's test lists for C
%! result(R, C, Result): R [has|has not] Result C as it is now defined
result(R, C, Result) :- claim(C, Definition), run(R, C, Definition, Result).

%! complete_run(C, R): R [passed|did not pass] C in full
complete_run(C, R) :- result(R, C, passed), signer(R, _), forall(lacks(R, Tests), excused(Tests)).

%! failure(C, R): R [is|is not] an unexcused failure of C
failure(C, R) :- result(R, C, failed), \+ excused(R).

% ---- Excuses -------------------------------------------------------------------------------

%! excuses(E, X): E [sets|does not set] aside X
%! owner(P): P [is|is not] an owner
%! granted(E, X): E [is|is not] an owner's excuse for X
granted(E, X) :- excuses(E, X), signer(E, P), owner(P).

%! excused(X): X [is|is not] excused
excused(X) :- granted(E, X), stands(E).

%! saw(V, E): V [was|was not] made in sight of E
%! stands(E): E [needs no approval, or has one|needs an approval that saw it]
stands(E) :- \+ own_excuse(E).
stands(E) :- saw(V, E), approval(V, I), submitted(I), by_judge(V).

%! own_excuse(E): E [is|is not] the submitter's own, under review
own_excuse(E) :- in_review(_), signer(E, P), submitter(P).

% ---- Submissions and reviews ---------------------------------------------------------------

%! review_rule(G, N): gate G [sets|does not set] a quorum of N
%! landed: the commit [is|is not] already on the policy branch
%! in_review(G): gate G [asks|does not ask] for a judgment of this change
in_review(G) :- review_rule(G, _), \+ landed, \+ basis(recovery).

%! subject(T, B, Ref): the subject [is|is not] tree T on base tree B, bound for target Ref
%! change(D): judgments [carry|do not carry] to other bases as change D
%! binds_tree(G): gate G [ties|does not tie] its judgments to one tree
%! binds(R, T, B, Ref, D): R [is|is not] about tree T on base tree B, for target Ref, as change D
%! current(R): R [is|is not] about this change
current(R) :- subject(Tree, Base, Ref), binds(R, Tree, Base, Ref, _).
current(R) :- change(Change), \+ binds_tree(_), subject(_, _, Ref), binds(R, _, _, Ref, Change).

%! concerns(R): R [is|is not] about this tree and target
concerns(R) :- subject(Tree, _, Ref), binds(R, Tree, _, Ref, _).
concerns(R) :- current(R).

%! submission(S, I): S [is|is not] a submission, with intent I
%! review(V, I): V [is|is not] a review, with intent I
%! replaces(New, Old): New [names|does not name] Old as replaced
%! replaced(R): R [was|was not] replaced
replaced(S) :- submission(S, _), replaces(New, S), submission(New, _), current(New).
replaced(V) :-
    review(V, _), replaces(New, V), review(New, _), concerns(New), signer(V, P), signer(New, P).

%! submitted(I): the change [is|is not] submitted, with intent I
submitted(I) :- submission(S, I), current(S), \+ replaced(S).

%! asked(G, I): gate G [is|is not] asked to accept the change, with intent I
asked(G, I) :- in_review(G), submitted(I).

%! agreed(G, I): gate G [has|lacks] its approvals, with intent I
agreed(G, I) :- accepted(G, I), review_rule(G, N), count(P, approver(G, I, P), M), M >= N.

%! judge(G, P): P [may|may not] review for gate G
%! by_judge(V): V [is|is not] signed by a judge
by_judge(V) :- signer(V, P), judge(_, P).

%! needs_intent(G): gate G [requires|does not require] an intent
%! intent(I): the text of intent I [is|is not] on record
%! accepts(A, I): A [accepts|does not accept] intent I
%! accepted(G, I): intent I [is|is not] acceptable to gate G
accepted(G, none) :- \+ needs_intent(G).
accepted(G, I) :- intent(I), accepts(A, I), signer(A, P), judge(G, P).

%! approver(G, I, P): P [approves|does not approve] for gate G, with intent I
approver(G, I, P) :- approval(V, I), signer(V, P), judge(G, P).

%! coverage(V, Left, Skipped): V [has|does not have] Left paths unchecked and Skipped not_checked entries
%! approval(V, I): V [is|is not] a valid approval, with intent I
approval(V, I) :- favours(V, I), \+ void(V), coverage(V, 0, 0), \+ unmet(V, _).

%! favours(V, I): V [stands|does not stand] in favour of this change, with intent I
favours(V, I) :- review(V, I), current(V), \+ replaced(V), \+ objects(V).

%! criterion(I, K): intent I [has|does not have] criterion K
%! grade(V, K, Result, Found, Lost): V [grades|does not grade] criterion K Result, with Found good and Lost bad citations
%! unmet(V, K): V [leaves|does not leave] criterion K unproven
unmet(V, K) :- review(V, I), criterion(I, K), \+ supported(V, K).
unmet(V, K) :- grade(V, K, not_proven, _, _).

%! supported(V, K): V [passes|does not pass] criterion K with evidence
supported(V, K) :- grade(V, K, pass, Found, 0), Found > 0.

%! rejects(V): V [rejects|does not reject] the change as a whole
%! objects(V): V [finds|finds no] fault
objects(V) :- rejects(V).
objects(V) :- grade(V, _, fail, _, _).

%! veto(V, P): V [is|is not] a standing rejection by P
veto(V, P) :- objects(V), concerns(V), \+ replaced(V), signer(V, P).

%! guardian(G, X, P): P [may|may not] sign for X under gate G
%! guarded(G, X): the change to X [has|lacks] the signature that gate G asks for
guarded(G, X) :- guardian(G, X, P), vouches(P).

%! vouches(P): P [submitted or approved|neither submitted nor approved] this change
vouches(P) :- submission(S, _), current(S), signer(S, P).
vouches(P) :- approval(V, _), signer(V, P).

% ---- Nobody approves their own work --------------------------------------------------------

%! author(P): P [is|is not] an author or co-author of the change
%! submitter(P): P [submitted|did not submit] the change
submitter(P) :- submission(S, _), signer(S, P).

%! insider(P): the change [is|is not] the work of P
insider(P) :- submitter(P).
insider(P) :- author(P).

%! context(R, X): R [was|was not] made in context X
%! submitted_in(X): the change [was|was not] submitted from context X
submitted_in(X) :- context(S, X), submission(S, _).

%! passed_by(C, P): P [signed|did not sign] a pass of C
passed_by(C, P) :- result(R, C, passed), signer(R, P).

%! void(V): V [is|is not] a self-approval
void(V) :- signer(V, P), insider(P).
void(V) :- context(V, X), submitted_in(X).
void(V) :- signer(V, P), passed_by(C, P), \+ independent(V, C).

%! independent(V, C): C [has|lacks] a full pass from someone other than the signer of V
independent(V, C) :- signer(V, P), passed_by(C, Q), P \== Q, suffices(V, C, Q).

%! suffices(V, C, Q): as far as V is concerned, Q [passed|did not pass] C in full
suffices(V, C, Q) :- signer(R, Q), result(R, C, passed), forall(lacks(R, Tests), waived(V, Tests)).

%! waived(V, Tests): as far as V is concerned, an owner [excused|did not excuse] Tests
waived(_, Tests) :- granted(E, Tests), \+ own_excuse(E).
waived(V, Tests) :- granted(E, Tests), saw(V, E).

%! refused_approval(P): P [signed|did not sign] an approval without the right to review
%! self_approval: [someone|nobody] approved their own work
self_approval :- favours(V, _), void(V).
self_approval :- refused_approval(P), insider(P).

%! judged: [a|no] judgment took part in the outcome
judged :- in_review(_), met(duty, review).
judged :- failing(review).

% ---- One cause for each thing that blocks --------------------------------------------------

%! scope(I, N): the number of changed paths outside the scope of intent I [is|is not] N
%! failing(N): N [was|was not] observed failing
failing(C) :- failure(C, _).
failing(C) :- result(_, C, passed), \+ complete_run(C, _).
failing(review) :- in_review(G), veto(_, P), judge(G, P).
failing(scope) :- submitted(I), scope(I, Outside), Outside > 0.
failing(protect) :- veto(_, P), guardian(_, _, P).
failing(history).
failing(policy).

%! disputed(C): C [has|has not] both passed and failed
disputed(C) :- failure(C, _), complete_run(C, _).

%! rejected(N): admission [rejected|did not reject] a record that names N
%! turned_away(N): [a|no] record for N was rejected
turned_away(N) :- rejected(N).
turned_away(protect) :- rejected(review).

%! waiting(N): N [waits|does not wait] for evidence
waiting(N) :- blocked(N), \+ failing(N), N \== unclassified.

%! elsewhere(N): N has [a|no] record for this tree on other terms
elsewhere(C) :- run(_, C, _, _), \+ result(_, C, _).
elsewhere(review) :- \+ answered, review(V, _), by_judge(V).
elsewhere(review) :- submission(_, _), \+ submitted(_).
elsewhere(protect) :- binds(R, _, _, _, _), \+ current(R), signer(R, P), guardian(_, _, P).

%! answered: [a|no] judge's review is about this change as it is submitted
answered :- favours(V, I), by_judge(V), submitted(I).
answered :- \+ submitted(_), favours(V, _), by_judge(V).

%! earlier(N, T): N [has|does not have] a record for earlier tree T
%! nameless(N): the number of rejected lines that name no claim [is|is not] N
%! cause(N, Why): N [blocks|does not block], with cause Why
cause(C, contradicted) :- disputed(C).
cause(N, failed) :- blocked(N), failing(N), \+ disputed(N).
cause(N, refused) :- waiting(N), turned_away(N).
cause(N, mismatched) :- waiting(N), \+ turned_away(N), elsewhere(N).
cause(N, stale) :- waiting(N), \+ turned_away(N), \+ elsewhere(N), earlier(N, _).
cause(N, absent) :- waiting(N), \+ turned_away(N), \+ elsewhere(N), \+ earlier(N, _).
cause(unclassified, unclassified) :- blocked(unclassified).
cause('', unattributable) :- nameless(_), blocked(_).
